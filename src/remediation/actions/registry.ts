import type { FixAction } from '../../report/report.js';
import type { Action } from './action.js';
import { hpaBehavior, hpaBounds } from './hpa.js';
import { podSafeToEvict, workloadSafeToEvict } from './safe-to-evict.js';

export const ACTIONS: Record<FixAction, Action> = {
  'hpa.behavior': hpaBehavior,
  'hpa.bounds': hpaBounds,
  'pod.safe-to-evict': podSafeToEvict,
  'workload.safe-to-evict': workloadSafeToEvict,
};
