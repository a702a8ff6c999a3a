import type { Router } from '../http/router.js';
import type { Services } from '../services.js';

export function mountSessions(_router: Router, _services: Services): void {}
