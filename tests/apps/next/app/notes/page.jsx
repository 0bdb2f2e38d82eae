import { cookies } from 'next/headers';

const readNotes = async () => JSON.parse((await cookies()).get('notes')?.value ?? '[]');

async function addNote(form) {
  'use server';
  (await cookies()).set('notes', JSON.stringify([...await readNotes(), form.get('note')]));
}

export default async function Notes() {
  return (
    <main>
      <h1>Notes</h1>
      <form action={addNote}><input name="note" aria-label="Note" required /><button>Add</button></form>
      <ul>{(await readNotes()).map((note) => <li key={note}>{note}</li>)}</ul>
    </main>
  );
}
