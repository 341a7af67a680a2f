import type { Report } from './report.js';

/** Passes every piece of prose in a report through `change`. */
export function rewrite(report: Report, change: (text: string) => string): Report {
  const all = (texts: string[]): string[] => texts.map((text) => change(text));
  return {
    ...report,
    summary: change(report.summary),
    notes: all(report.notes),
    unchecked: report.unchecked.map(({ what, why }) => ({ what: change(what), why: change(why) })),
    tables: report.tables.map((table) => ({ ...table, title: change(table.title), rows: table.rows.map(all) })),
    findings: report.findings.map((finding) => ({
      ...finding,
      title: change(finding.title),
      evidence: all(finding.evidence),
      advice: change(finding.advice),
      // Joined, because a private key spans lines.
      excerpt: finding.excerpt && change(finding.excerpt.join('\n')).split('\n'),
      fixes: finding.fixes.map((fix) => ({ ...fix, effect: change(fix.effect), risks: all(fix.risks) })),
    })),
  };
}
