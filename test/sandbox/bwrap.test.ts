import { sandboxContract } from './contract.js';

sandboxContract('bwrap');
