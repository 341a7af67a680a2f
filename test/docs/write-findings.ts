import { writeFileSync } from 'node:fs';
import { FINDINGS_PAGE, findingsPage } from './findings.js';

writeFileSync(FINDINGS_PAGE, findingsPage());
