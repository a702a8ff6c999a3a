import type { Router } from '../http/router.js';
import type { Services } from '../services.js';

export function mountSharing(_router: Router, _services: Services): void {}
