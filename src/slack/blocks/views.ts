import type { types } from '@slack/bolt';
import { type FieldValue, settingsOf } from '../../remediation/actions/action.js';
import { ACTIONS } from '../../remediation/actions/registry.js';
import { fieldId } from '../../remediation/edit.js';
import { valueAt } from '../../remediation/fields.js';
import type { Proposal } from '../../remediation/proposal.js';
import { describeRef } from '../../report/ref.js';
import type { Fix } from '../../report/report.js';
import { count } from '../../report/words.js';
import { COMMANDS, DIAGNOSES, usageRows } from '../../request/commands.js';
import { cardMessage } from './card.js';
import { type Block, bullets, context, line, type Message, plain, preformatted, rich } from './elements.js';
import { yamlLines } from './fix.js';

/** The action id of every input; block ids tell them apart. */
export const INPUT = 'value';
const MOST_CARDS = 10;

function input(id: string, label: string, element: types.InputBlock['element'], optional = false): types.InputBlock {
  return { type: 'input', block_id: id, label: plain(label), optional, element: { ...element, action_id: INPUT } };
}

/** Slack reports each choice in it at once. */
function reporting(block: types.InputBlock): Block {
  return { ...block, dispatch_action: true };
}

function modal(callback: string, title: string, submit: string, metadata: string, blocks: Block[]): types.ModalView {
  return {
    type: 'modal',
    callback_id: callback,
    private_metadata: metadata,
    title: plain(title, 24),
    submit: plain(submit, 24),
    close: plain('Cancel'),
    blocks,
  };
}

export function option(label: string, value: string): types.PlainTextOption {
  return { text: plain(label, 75), value };
}

export function editForm(fix: Fix, today: readonly FieldValue[] | undefined, metadata: string): types.ModalView {
  const inputs = ACTIONS[fix.action].form(fix).map(({ path, label, optional }) => {
    const value = valueAt(settingsOf(fix), path);
    return input(
      fieldId(path),
      label,
      { type: 'plain_text_input', ...(value !== undefined && { initial_value: String(value) }) },
      optional,
    );
  });
  return modal('fix.form', 'Change the values', 'Propose', metadata, [
    context(plain(`${describeRef(fix.target)}. Nothing is written before it is approved.`)),
    today
      ? rich(line('Now', { bold: true }), ...preformatted(yamlLines(today), 1500))
      : context(plain("I could not read today's values in time. The card will show them.")),
    ...inputs,
  ]);
}

export function picker(clusters: readonly string[], metadata: string): types.ModalView {
  // The form has room for one object, and reach takes two.
  const commands = Object.entries(DIAGNOSES)
    .filter(([command]) => command !== 'reach')
    .map(([command, [, answers]]) => option(`${command}: ${answers}`, command));
  const places = clusters.slice(0, 100).map((name) => option(name, name));
  return modal('picker', 'Diagnose', 'Ask', metadata, [
    reporting(
      input('command', 'Check', {
        type: 'static_select',
        options: commands,
        initial_option: commands.find(({ value }) => value === 'why'),
      }),
    ),
    ...(places.length > 1
      ? [reporting(input('cluster', 'Cluster', { type: 'static_select', options: places, initial_option: places[0] }))]
      : []),
    input(
      'object',
      'Object (empty means everything)',
      { type: 'external_select', min_query_length: 1, placeholder: plain('Type a name') },
      true,
    ),
  ]);
}

export function home(waiting: readonly Proposal[], approvers: readonly string[]): types.HomeView {
  const later = waiting.length - MOST_CARDS;
  const title =
    waiting.length > 0
      ? `Waiting for you: ${later > 0 ? `the first ${MOST_CARDS} of ` : ''}${count(waiting.length, 'approval')}`
      : 'No approval waits for you.';
  const cards = waiting
    .slice(0, MOST_CARDS)
    .flatMap((proposal): Block[] => [{ type: 'divider' }, ...cardMessage(proposal, approvers).blocks]);
  return { type: 'home', blocks: [{ type: 'header', text: plain(title, 150) }, ...cards] };
}

export function helpMessage(): Message {
  const blocks = [
    rich(line('kubetriage commands', { bold: true }), ...bullets(usageRows(COMMANDS).map((row) => row.join(': ')))),
    context(
      plain(
        'Add -n NAMESPACE, -A or --cluster NAME as in kubectl. In a thread, mention me; a bare mention under an alert diagnoses it.',
      ),
    ),
  ];
  return { text: 'kubetriage commands', blocks };
}
