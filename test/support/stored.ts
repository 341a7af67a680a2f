/** Records exactly as format 1 stores them. Every release must read these; add to them, and change none. */

const fix = {
  action: 'hpa.bounds',
  target: { kind: 'HorizontalPodAutoscaler', namespace: 'shop', name: 'web' },
  patch: { spec: { maxReplicas: 6 } },
  label: 'Raise the maximum to 6',
  effect: 'It adds 3 replicas.',
  risks: [],
  command: 'kubectl patch',
};
const request = { command: 'hpa', name: 'web', namespace: 'shop' };
const place = { channel: 'C0ONCALL', thread: '1772366400.000001' };
const requester = { id: 'U0A', name: 'a', team: 'T0LAB' };

export const PROPOSAL = {
  revision: 4,
  v: 1,
  id: 'k1',
  state: 'applied',
  cluster: 'lab',
  place,
  request,
  fix,
  requester,
  createdAt: 1772366400000,
  expiresAt: 1772367300000,
  uid: 'uid',
  fields: [{ path: ['spec', 'maxReplicas'], before: 3, after: 6 }],
  guards: [{ path: ['spec', 'scaleTargetRef'], value: { kind: 'Deployment', name: 'web' } }],
  dropped: [],
  required: 1,
  approvals: [{ by: { id: 'U0B', team: 'T0LAB' }, at: 1772366460000, job: 'k2' }],
  attempt: '[]',
  appliedAt: 1772366461000,
  resourceVersion: '7',
};

const digest = { at: 1772366400000, problems: [{ key: 'hpa.at-max', title: 'pinned' }] };

export const JOBS = [
  { type: 'ask', request, typed: true, since: digest },
  { type: 'match', prose: 'checkout is slow', readParent: true },
  { type: 'follow', request, since: digest, round: 1, origin: 'k3', until: 1772373600000 },
  { type: 'suggest', typed: 'we' },
  { type: 'propose', request, fix, edited: true },
  { type: 'decide', proposal: 'k1', decision: 'approve' },
  { type: 'settle', proposal: 'k1' },
].map((task) => ({ v: 1, id: 'k4', cluster: 'lab', asker: requester, place, createdAt: 1772366400000, task }));

export const AUDIT_ENTRY = {
  v: 1,
  at: 1772366461000,
  step: 'applied',
  by: requester,
  detail: 'spec.maxReplicas = 6',
  proposal: 'k1',
  cluster: 'lab',
  action: fix.action,
  target: fix.target,
};
export const REPLICA_CHANGE = { v: 1, at: 1772366400000, from: 3, to: 6 };
export const BUTTON = { v: 1, cluster: 'lab', request, digest, fix, place };
export const THREAD = { v: 1, cluster: 'lab', request, subject: fix.target, digest };
