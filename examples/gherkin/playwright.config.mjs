import { defineBddConfig } from 'playwright-bdd';

export default { testDir: defineBddConfig({ features: '*.feature', steps: 'steps.mjs' }) };
