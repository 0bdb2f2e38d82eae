import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Bar, Brush, ComposedChart, Legend, Line, Pie, PieChart, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';

const MONTHS = ['January', 'February', 'March', 'April', 'May', 'June'].map((name, i) => ({ name, sales: 100 + i * 40, costs: 90 + i * 10 }));

function Dashboard() {
  const [showsCosts, setShowsCosts] = useState(true);
  const [chosen, setChosen] = useState('');
  return (
    <>
      <ResponsiveContainer height={320}>
        <ComposedChart data={MONTHS}>
          <XAxis dataKey="name" /><YAxis /><Tooltip /><Brush dataKey="name" />
          <Legend onClick={() => setShowsCosts(!showsCosts)} />
          <Bar dataKey="sales" fill="teal" />
          <Line dataKey="costs" stroke="crimson" hide={!showsCosts} />
        </ComposedChart>
      </ResponsiveContainer>
      <PieChart width={200} height={200}>
        <Pie data={MONTHS.slice(0, 3)} dataKey="sales" isAnimationActive={false} onClick={({ name }) => setChosen(name)} />
      </PieChart>
      <output>{chosen}</output>
    </>
  );
}

createRoot(document.querySelector('#app')).render(<Dashboard />);
