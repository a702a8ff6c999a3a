import { createStore } from '../ui/store';

/** Set by any 401, until the next sign-in. */
export const sessionEnded = createStore(false);
