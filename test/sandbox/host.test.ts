import { sandboxContract } from './contract.js';

sandboxContract('host');
