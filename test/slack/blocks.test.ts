import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { liveMarkup, messageFault } from '../../lab/slack/validate.js';
import { buttonsOf, MANIFEST, textOf } from '../../lab/slack/workspace.js';
import { DIAGNOSE_SHORTCUT } from '../../src/gateway/commands.js';
import { answerMessage, listMessage, noticeMessage } from '../../src/slack/blocks/answer.js';
import { cardMessage } from '../../src/slack/blocks/card.js';
import { EVENT_SCOPES, SCOPES } from '../../src/slack/client.js';
import { PROPOSAL } from '../support/stored.js';

const hostile = fc.constantFrom(
  '<!channel>',
  '<@U1>',
  '<!subteam^S1>',
  '@here',
  '<https://evil.test|click>',
  '```',
  '*',
  '"\\',
  '\ud800',
  '',
  '\u001b[2J',
);
const text = fc
  .tuple(fc.oneof(hostile, fc.string({ unit: 'binary' })), fc.constantFrom(1, 1, 20, 2000))
  .map(([part, times]) => part.repeat(times));
const texts = fc.array(text, { maxLength: 12 });
const object = fc.record({ kind: fc.constant('Pod'), namespace: text, name: text });
const fix = fc.record({
  action: fc.constant('hpa.bounds'),
  target: object,
  patch: fc.constant({}),
  label: text,
  effect: text,
  risks: texts,
  command: text,
});
const finding = fc.record({
  severity: fc.constantFrom('critical', 'info'),
  object,
  title: text,
  evidence: texts,
  advice: text,
  excerpt: texts,
  next: fc.constant({ command: 'triage' }),
  impact: text,
  cause: fc.constantFrom('a', 'b'),
  causedBy: fc.constantFrom('a', undefined),
  folded: fc.boolean(),
  fixes: fc.array(fix, { maxLength: 4 }),
});
const report = fc.record({
  summary: text,
  stale: text,
  brief: fc.boolean(),
  findings: fc.array(finding, { maxLength: 5 }),
  notes: texts,
  checked: texts,
  verdict: fc.constantFrom('problem', 'healthy', 'unknown'),
  unchecked: fc.array(fc.record({ what: text, why: text })),
  tables: fc.array(fc.record({ title: text, rows: fc.array(texts, { maxLength: 3 }) }), { maxLength: 2 }),
});

const heading = (question: string) => ({ asker: 'U0ASKER', cluster: 'prod', question });
const links = (writable: boolean) => ({ self: 'k1', ask: () => 'k2', fix: () => (writable ? 'k3' : undefined) });

function expectSound(message, mentions = ['<@U0ASKER>']) {
  expect(messageFault(message)).toBeUndefined();
  expect(liveMarkup(message)).toEqual(mentions);
  expect(JSON.stringify(message.blocks)).not.toMatch(/<!channel|<@U1>|<https/);
}

test('no report renders to blocks that Slack would refuse, or that mention anyone unasked', async () => {
  await fc.assert(
    fc.asyncProperty(report, texts, fc.boolean(), async (made, lines, writable) => {
      const asked = heading(lines[0] ?? '');
      expectSound(answerMessage(asked, made, links(writable), { preface: lines, repeatable: true }));
      expectSound(
        noticeMessage(
          asked,
          made.summary,
          lines.map((label) => ({ label, request: { command: 'triage' } })),
          links(true),
        ),
      );
      expectSound(listMessage(asked, 'Timeline', lines));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('nor does a card, which mentions only its requester and approvers', async () => {
  await fc.assert(
    fc.asyncProperty(fix, text, async (made, value) => {
      const fields = [{ path: ['spec', 'behavior'], before: { value }, after: { value: `${value}!` } }];
      expectSound(
        cardMessage(
          { ...PROPOSAL, state: 'pending', approvals: [], fix: made, fields, managedBy: 'Helm', note: value },
          ['U0B', 'S0C'],
        ),
        ['<@U0A>', '<@U0B>', '<!subteam^S0C>'],
      );
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('what does not fit goes behind a button', () => {
  const findings = Array.from({ length: 500 }, (_, index) => ({
    severity: 'warning',
    title: `problem ${index}`,
    cause: String(index),
    evidence: [],
    advice: '',
    fixes: [],
  }));
  const message = answerMessage(
    heading('triage'),
    { summary: 'many', brief: true, findings, checked: [], notes: [], unchecked: [], tables: [] },
    links(true),
  );
  expectSound(message);
  expect(textOf(message)).toMatch(/problem 0\n[\s\S]*\d+ more items/);
  expect(buttonsOf(message).map(({ action_id }) => action_id)).toEqual(['answer.detail']);
});

test('a card gives the change as it goes into the manifest', () => {
  expect(textOf(cardMessage({ ...PROPOSAL, managedBy: 'Flux' }, []))).toMatch(
    /under Flux, commit this:\s+spec:\s+maxReplicas: 6/,
  );
});

test('the manifest asks for just the scopes and events that the code uses', () => {
  expect(MANIFEST.oauth_config.scopes.bot.toSorted()).toEqual(SCOPES.toSorted());
  expect(MANIFEST.settings.event_subscriptions.bot_events).toEqual(Object.keys(EVENT_SCOPES));
  expect(MANIFEST.features.shortcuts[0].callback_id).toBe(DIAGNOSE_SHORTCUT);
});
