import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

const PAGE_SIZE = 50;
const money = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });

function OrderForm({ order, onSave }) {
  const [customer, setCustomer] = useState(order.customer);
  const [problem, setProblem] = useState();
  function submit(event) {
    event.preventDefault();
    if (customer.trim()) onSave({ ...order, customer });
    else setProblem('A customer is required');
  }
  return (
    <div className="backdrop">
      <form role="dialog" aria-label={`Order ${order.id}`} onSubmit={submit}>
        <label>Customer <input value={customer} onChange={(event) => setCustomer(event.target.value)} /></label>
        {problem && <p role="alert">{problem}</p>}
        <button>Save</button>
      </form>
    </div>
  );
}

function App() {
  const [orders, setOrders] = useState([]);
  const [search, setSearch] = useState('');
  const [edited, setEdited] = useState();
  useEffect(() => { fetch('/api/orders').then((response) => response.json()).then(setOrders); }, []);

  const found = orders.filter((order) => order.customer.toLowerCase().includes(search.toLowerCase()));
  function save(saved) {
    setOrders(orders.map((order) => (order.id === saved.id ? saved : order)));
    setEdited(undefined);
  }
  return (
    <>
      <header>
        <h1>Orders</h1>
        <input type="search" placeholder="Search" value={search} onChange={(event) => setSearch(event.target.value)} />
        <output>{found.length} orders</output>
      </header>
      <main>
        <table>
          <thead><tr><th>Order</th><th>Customer</th><th>Total</th><th>Actions</th></tr></thead>
          <tbody>
            {found.slice(0, PAGE_SIZE).map((order) => (
              <tr key={order.id}>
                <td>{order.id}</td>
                <td>{order.customer}</td>
                <td>{money.format(order.total)}</td>
                <td>
                  <button aria-label={`Edit ${order.id}`} onClick={() => setEdited(order)}>Edit</button>
                  <button aria-label={`Delete ${order.id}`} onClick={() => setOrders(orders.filter((other) => other !== order))}>Delete</button>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </main>
      {edited && <OrderForm order={edited} onSave={save} />}
    </>
  );
}

createRoot(document.getElementById('root')).render(<App />);
