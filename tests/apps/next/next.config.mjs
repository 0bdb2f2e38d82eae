export default { outputFileTracingRoot: new URL('../..', import.meta.url).pathname, experimental: { cpus: 1 }, eslint: { ignoreDuringBuilds: true } };
