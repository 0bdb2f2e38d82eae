import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';

ModuleRegistry.registerModules([AllCommunityModule]);
const grid = createGrid(document.querySelector('#grid'), {
  rowData: Array.from({ length: 5000 }, (_, i) => ({ part: `Part ${i}`, maker: ['Acme', 'Bolt', 'Crane'][i % 3], price: (i * 37) % 5000 })),
  columnDefs: [{ field: 'part', filter: true, floatingFilter: true }, { field: 'maker', editable: true }, { field: 'price' }],
  rowSelection: { mode: 'multiRow' },
  onSelectionChanged: () => { document.querySelector('output').value = `${grid.getSelectedRows().length} selected`; },
});
document.querySelector('#export').onclick = () => grid.exportDataAsCsv({ onlySelected: true, fileName: 'parts.csv' });
