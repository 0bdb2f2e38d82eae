import Link from 'next/link';

export const metadata = { title: 'Notebook' };

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        <nav><Link href="/">Home</Link> <Link href="/notes">Notes</Link> <Link href="/about">About</Link></nav>
        {children}
      </body>
    </html>
  );
}
