import { whyNotApprover } from '../remediation/policy.js';
import { home } from '../slack/blocks/views.js';
import { persistently } from '../slack/client.js';
import type { Person } from '../store/records.js';
import type { Services } from './services.js';

/** Shows a person the proposals that they could approve now. */
export async function publishHome({ config, directory, ledger, slack }: Services, person: Person): Promise<void> {
  const open = (await ledger.pending()).filter(
    ({ requester, approvals }) => requester.id !== person.id && !approvals.some(({ by }) => by.id === person.id),
  );
  const refusals = await Promise.all(open.map((proposal) => whyNotApprover(config, directory, person, proposal)));
  const view = home(
    open.filter((_, index) => !refusals[index]),
    config.remediation.approvers,
  );
  await persistently(() => slack.call('views.publish', { user_id: person.id, view }));
}
