import 'element-plus/dist/index.css';
import ElementPlus, { ElMessage, ElMessageBox } from 'element-plus';
import { compile, createApp } from 'vue/dist/vue.esm-bundler.js';

createApp({
  render: compile('#template'),
  data: () => ({
    cities: ['Lisbon', 'London', 'Oslo', 'Porto'],
    order: { customer: '', city: 'Oslo', day: '2030-05-10', boxes: 1, tip: 0 },
    stock: [{ item: 'Tea', left: 12 }, { item: 'Rice', left: 3 }, { item: 'Salt', left: 7 }],
    selected: [],
  }),
  methods: {
    send() {
      const { boxes, customer, city } = this.order;
      this.$refs.form.validate((isValid) => {
        if (isValid) ElMessage.success(`${boxes} boxes for ${customer} in ${city}`);
      });
    },
    async discard() {
      await ElMessageBox.confirm('Discard the selected items?');
      this.stock = this.stock.filter((row) => !this.selected.includes(row));
    },
  },
}).use(ElementPlus).mount('#app');
