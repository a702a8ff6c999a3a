import { coreDriver } from '../rules/core-driver.js';
import { describeRules } from '../rules/rules-suite.js';

describeRules('the bare core', coreDriver);
