// `npm start` runs this script, which builds the command if necessary and then runs it.
import './setup.js';

// npm runs scripts in the package's folder, but paths in the arguments are the user's.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../dist/paranoia.cjs');
