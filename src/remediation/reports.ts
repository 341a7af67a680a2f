import { matchesPattern } from '../config/access.js';
import { describeRef, type ObjectRef } from '../report/ref.js';
import { listing, type Report } from '../report/report.js';
import { clip, clockTime, count, duration } from '../report/words.js';
import type { Request } from '../request/request.js';
import { describePerson } from '../store/records.js';
import type { AuditEntry, Ledger } from './ledger.js';
import type { Proposal } from './proposal.js';

const MOST_LINKS = 12;
const MOST_ENTRIES = 25;
const MOST_ENTRIES_IN_DETAIL = 2000;

export interface Viewpoint {
  cluster: string;
  visible: readonly string[];
}

function isInView(
  { cluster, visible }: Viewpoint,
  { namespace }: Request,
  record: { cluster?: string; target?: ObjectRef },
): boolean {
  // A forged button names no object, so only those who see everything are shown it.
  if (!record.target) return visible.includes('*') && !namespace;
  const own = record.target.namespace ?? '';
  return record.cluster === cluster && matchesPattern(visible, own) && (!namespace || namespace === own);
}

export async function approvalsReport(
  ledger: Ledger,
  request: Request,
  viewpoint: Viewpoint,
  linkTo?: (proposal: Proposal) => Promise<string | undefined>,
): Promise<Report> {
  const open = (await ledger.pending()).filter(({ cluster, fix }) =>
    isInView(viewpoint, request, { cluster, target: fix.target }),
  );
  const rows = open.map(({ fix, requester, approvals, required, expiresAt }) => [
    describeRef(fix.target),
    fix.label,
    describePerson(requester),
    `${approvals.length} of ${required}`,
    duration(expiresAt - Date.now()),
  ]);
  if (rows.length === 0) return listing('No proposal waits for approval.', 'proposals');
  const linked = open.slice(0, MOST_LINKS).map(async (proposal) => {
    const url = await linkTo?.(proposal);
    return url ? [{ label: `${describeRef(proposal.fix.target)}: ${proposal.fix.label}`, url }] : [];
  });
  const links = (await Promise.all(linked)).flat();
  const isPartial = linkTo && links.length < open.length;
  return listing(`Waiting for approval: ${count(rows.length, 'proposal')}.`, 'proposals', {
    tables: [{ title: 'Open proposals', rows: [['OBJECT', 'CHANGE', 'ASKED BY', 'APPROVALS', 'EXPIRES IN'], ...rows] }],
    ...(linkTo && { links }),
    notes: isPartial ? ["Approvers find the cards without a link in this app's Home tab."] : [],
  });
}

export async function auditReport(
  ledger: Ledger,
  request: Request,
  viewpoint: Viewpoint,
  shown = MOST_ENTRIES,
): Promise<Report & { audit: AuditEntry[] }> {
  const most = request.detail ? MOST_ENTRIES_IN_DETAIL : shown;
  const audit: AuditEntry[] = [];
  for await (const entry of ledger.entries())
    if (isInView(viewpoint, request, entry) && audit.push(entry) === most) break;
  if (audit.length === 0) return { ...listing('The audit is empty.', 'the audit'), audit };
  const rows = audit.map(({ at, step, by, action = '-', target, detail }) => [
    clockTime(at),
    step,
    by ? describePerson(by) : '-',
    action,
    target ? describeRef(target) : '-',
    request.detail ? detail : clip(detail, 70),
  ]);
  const tables = [{ title: 'Newest first', rows: [['WHEN', 'STEP', 'WHO', 'ACTION', 'OBJECT', 'DETAIL'], ...rows] }];
  return {
    ...listing(`The last ${count(audit.length, 'audited step')}.`, 'the audit', { tables, hasDetail: !request.detail }),
    audit,
  };
}
