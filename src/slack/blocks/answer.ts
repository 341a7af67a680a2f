import type { types } from '@slack/bolt';
import { ACTIONS } from '../../remediation/actions/registry.js';
import type { Choice } from '../../report/no-answer.js';
import { type Entry, outline } from '../../report/outline.js';
import { type Fix, isProblem, type Report, type Table } from '../../report/report.js';
import { tableLines } from '../../report/terminal.js';
import { list } from '../../report/text.js';
import { clip, count, firstLines } from '../../report/words.js';
import type { Request } from '../../request/request.js';
import { present } from '../../util/collections.js';
import { chartBlock } from './chart.js';
import {
  actions,
  type Block,
  BUDGET,
  bullets,
  button,
  context,
  line,
  linkList,
  type Message,
  MOST_BLOCKS,
  markup,
  mention,
  notification,
  plain,
  preformatted,
  rich,
  sizeOf,
} from './elements.js';
import { remarksOn } from './fix.js';

/** The line that repeats the question. */
export interface Heading {
  /** A Slack user's id, or the program that asked. */
  asker: string | { caller: string };
  question: string;
  cluster: string;
}

/** Gives each button its opaque value. */
export interface Links {
  ask(request: Request): string;
  /** Nothing where the fix may not be proposed; its kubectl command is then shown. */
  fix(fix: Fix): string | undefined;
  /** The question that was answered. */
  self: string;
}

export interface Framing {
  /** What was matched, or what has changed. */
  preface?: string[];
  /** Offers "Check again" and "Tell me when it clears". */
  repeatable?: boolean;
}

const MARKS = { critical: '🔴', warning: '🟠', info: 'ℹ️' };
export const MOST_ROWS = 15;
const TABLE_ROOM = 4500;
const MOST_NOTES = 4;

function headingBlock({ asker, question, cluster }: Heading): Block {
  return context(
    typeof asker === 'string' ? markup(`${mention(asker)} asked`) : plain(`${asker.caller} asked`, 100),
    plain(question, 300),
    plain(`cluster ${cluster}`, 100),
  );
}

function fixBlocks(fix: Fix, index: number, links: Pick<Links, 'fix'>): Block[] {
  const value = links.fix(fix);
  const about = line(`${fix.label}: ${fix.effect}`, { most: 600 });
  if (!value) return [rich(about, ...bullets(remarksOn(fix, 3)), ...preformatted([fix.command], 1500))];
  const editable = ACTIONS[fix.action].form(fix).length > 0;
  const buttons = present([
    button(`fix.propose.${index}`, fix.label, value, index === 0 ? 'primary' : undefined),
    editable && button(`fix.edit.${index}`, 'Change the values', value),
  ]);
  return [rich(about), ...actions(buttons)];
}

function findingBlocks({ finding, headline, effects, brief }: Entry, links: Links): Block[] {
  const title = headline && `${MARKS[finding.severity]} ${headline}`;
  const closer = finding.next && button('answer.ask', 'Look closer', links.ask(finding.next));
  if (brief) {
    const lines = present([title, ...effects]).map((words) => clip(words, 700));
    if (lines.length === 0) return actions(present([closer]));
    return [{ type: 'section', text: plain(lines.join('\n'), 2900), ...(closer && { accessory: closer }) }];
  }
  const { records, object } = finding;
  const parts = [
    ...(title ? [line(title, { bold: isProblem(finding) })] : []),
    ...bullets(firstLines(finding.evidence, 8)),
    ...preformatted(finding.excerpt?.map((text) => clip(text, 240)) ?? [], 2000),
    ...effects.map((effect) => line(effect, { most: 500 })),
    ...(finding.advice ? [line(`➜ ${finding.advice}`)] : []),
  ];
  return [
    ...(parts.length > 0 ? [rich(...parts)] : []),
    ...finding.fixes.slice(0, 3).flatMap((fix, index) => fixBlocks(fix, index, links)),
    ...actions(
      present([
        closer,
        records && button('answer.ask.logs', 'Logs', links.ask({ command: 'logs', ...object })),
        records && button('answer.ask.events', 'Events', links.ask({ command: 'events', ...object })),
      ]),
    ),
  ];
}

/** The newest lines that fit. */
function lineBlocks(lines: readonly string[]): { blocks: Block[]; isCut: boolean } {
  const kept = lines.map((one) => clip(one, 400));
  while (sizeOf(kept) > BUDGET / 2) kept.shift();
  const left = lines.length - kept.length;
  const shown = [...(left > 0 ? [`(${count(left, 'earlier line')} in the full detail)`] : []), ...kept];
  return { blocks: kept.length > 0 ? [rich(...preformatted(shown, BUDGET))] : [], isCut: left > 0 };
}

/** Whole rows only, so that the count of the rest is true. */
function tableBlocks(table: Table): Block[] {
  const lines = tableLines({ ...table, rows: table.rows.slice(0, MOST_ROWS + 1) }).map((one) => clip(one, 400));
  while (sizeOf(lines) > TABLE_ROOM) lines.pop();
  const left = table.rows.length - lines.length;
  const rest = left > 0 ? [`and ${count(left, 'more row')} in the full detail`] : [];
  return [rich(line(table.title, { bold: true }), ...preformatted([...lines, ...rest], BUDGET))];
}

function footnotes({ notes, unchecked, checked, verdict, brief }: Report): Block[] {
  const gaps = firstLines(
    unchecked.map(({ what, why }) => clip(`${what}: ${why}`, 220)),
    3,
  );
  const lines = [
    ...firstLines(notes, MOST_NOTES - 1).map((note) => clip(note, 250)),
    ...(verdict !== 'problem' && checked.length > 1 && !brief ? [`Checked: ${list(checked, 10)}.`] : []),
    ...gaps.map((gap) => `Not checked: ${gap}`),
  ];
  return lines.length > 0 ? [context(plain(lines.join('\n'), 2200))] : [];
}

/** Stays inside Slack's limits for any report: what does not fit goes behind the detail button. */
export function answerMessage(
  heading: Heading,
  report: Report,
  links: Links,
  { preface = [], repeatable }: Framing = {},
): Message {
  const shown = outline(report);
  const worst = report.findings.find(isProblem);
  const mark = worst ? `${MARKS[worst.severity]} ` : repeatable ? `${report.verdict === 'healthy' ? '✅' : '⚪'} ` : '';
  const top = [
    headingBlock(heading),
    rich(
      ...present([report.stale && `⚠️ Stale. ${report.stale}`, ...firstLines(preface, 4)]).map((text) =>
        line(text, { most: 300 }),
      ),
      line(mark + report.summary, { bold: true }),
    ),
  ];
  const bottom = footnotes(report);
  const listed = lineBlocks(report.lines ?? []);
  const body = listed.blocks;
  // Room is kept for the last two blocks.
  const fits = (more: Block[]): boolean => {
    const all = [...top, ...body, ...more, ...bottom];
    return all.length <= MOST_BLOCKS - 2 && sizeOf(all) <= BUDGET - 800;
  };
  const sections = [
    ...shown.map((entry) => () => {
      const { finding } = entry;
      const short = {
        ...entry,
        finding: { ...finding, evidence: finding.evidence.slice(0, 1), excerpt: [], fixes: [] },
      };
      return [entry, short].map((version) => findingBlocks(version, links));
    }),
    ...present([report.fix]).map((fix) => () => [fixBlocks(fix, 0, links)]),
    ...report.tables.map((table) => () => [tableBlocks(table)]),
    ...(report.links?.length ? [() => [[rich(...linkList(report.links ?? []))]]] : []),
  ];
  let [placed, shortened, afterLead] = [0, false, body.length];
  for (const section of sections) {
    const versions = section();
    const version = versions.find(fits);
    if (!version) break;
    shortened ||= version !== versions[0];
    body.push(...version);
    if (++placed === 1) afterLead = body.length;
  }
  // Charts take only the room that the words have left. They follow the leading finding, or a sweep's whole list.
  for (const chart of (report.charts ?? []).map(chartBlock))
    if (fits([chart])) body.splice(report.brief ? body.length : afterLead++, 0, chart);
  const left = sections.length - placed;
  const isCut =
    listed.isCut ||
    left > 0 ||
    shortened ||
    report.tables.some((table) => table.rows.length > MOST_ROWS + 1 || sizeOf(tableLines(table)) > TABLE_ROOM) ||
    report.unchecked.length > 4 ||
    report.notes.length > MOST_NOTES ||
    shown.some(({ finding }) => finding.evidence.length > 9 || finding.fixes.length > 3);
  const buttons = present<types.Button>([
    (isCut || report.hasDetail) && button('answer.detail', 'Full detail', links.self),
    repeatable && button('answer.again', 'Check again', links.self),
    repeatable && worst && button('answer.follow', 'Tell me when it clears', links.self),
  ]);
  const rest = left > 0 ? [context(plain(`${count(left, 'more item')} in the full detail.`))] : [];
  return {
    text: notification(report.summary),
    blocks: [...top, ...body, ...rest, ...(fits([]) ? bottom : []), ...actions(buttons)],
  };
}

export function noticeMessage(
  heading: Heading,
  text: string,
  choices: readonly Choice[] = [],
  links?: Pick<Links, 'ask'>,
): Message {
  const buttons = links
    ? choices.slice(0, 10).map(({ label, request }, index) => button(`answer.ask.${index}`, label, links.ask(request)))
    : [];
  return {
    text: notification(text),
    blocks: [headingBlock(heading), rich(line(text, { most: 2000 })), ...actions(buttons)],
  };
}

export function listMessage(heading: Heading, title: string, lines: readonly string[]): Message {
  const kept = lines.map((text) => clip(text, 400));
  while (sizeOf(bullets(kept)) > BUDGET - 1500) kept.splice(1, 1);
  const skipped =
    lines.length > kept.length
      ? [context(plain(`${count(lines.length - kept.length, 'line')} after the first did not fit.`))]
      : [];
  return {
    text: notification(title),
    blocks: [headingBlock(heading), rich(line(title, { bold: true }), ...bullets(kept)), ...skipped],
  };
}
