import fakeRestProvider from 'ra-data-fakerest';
import * as ra from 'react-admin';
import { createRoot } from 'react-dom/client';

const depots = ['North', 'East', 'South', 'West'].map((side, index) => ({ id: index + 1, name: `${side} depot` }));
const parcels = Array.from({ length: 75 }, (_, index) => ({ id: index + 1, label: `Parcel ${101 + index}`, depot_id: 1 + (index % 4), grams: 250 * (1 + (index % 9)) }));

const requireUser = async () => localStorage.clerk ?? Promise.reject(Object.assign(new Error(), { message: false }));
const authProvider = {
  login: async ({ username, password }) => (password === 'stamp' ? localStorage.setItem('clerk', username) : Promise.reject(new Error('Unknown clerk'))),
  logout: async () => localStorage.clear(),
  checkAuth: requireUser,
  checkError: async () => {},
  getIdentity: async () => ({ id: 1, fullName: await requireUser() }),
};

const list = (
  <ra.List filters={[<ra.SearchInput key="q" source="q" alwaysOn />]}>
    <ra.DataTable>
      <ra.DataTable.Col source="label" />
      <ra.DataTable.Col source="depot_id"><ra.ReferenceField source="depot_id" reference="depots" /></ra.DataTable.Col>
      <ra.DataTable.NumberCol source="grams" />
    </ra.DataTable>
  </ra.List>
);

const form = (
  <ra.SimpleForm>
    <ra.TextInput source="label" validate={ra.required()} />
    <ra.ReferenceInput source="depot_id" reference="depots" />
    <ra.NumberInput source="grams" />
  </ra.SimpleForm>
);

createRoot(document.getElementById('app')).render(
  <ra.Admin dataProvider={fakeRestProvider({ parcels, depots })} authProvider={authProvider} requireAuth disableTelemetry>
    <ra.Resource name="parcels" list={list} edit={<ra.Edit>{form}</ra.Edit>} create={<ra.Create redirect="list">{form}</ra.Create>} />
    <ra.Resource name="depots" />
  </ra.Admin>,
);
