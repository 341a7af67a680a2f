import type { Service } from '../../cluster/objects/service.js';
import type { ClusterView } from '../../cluster/view.js';
import { aliasTarget, missingTarget, resolved } from '../../network/aliases.js';
import { readyEndpoints } from '../../network/endpoints.js';
import { finding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { kindRef, text } from '../../report/text.js';
import type { Check, Standing } from '../subject.js';
import { isIdle } from './idle.js';
import type { ServiceEvidence } from './subject.js';
import { describeUsers, usersOfService } from './users.js';

export const danglingAlias: Check<ServiceEvidence> = ({ context, service }) => {
  const target = missingTarget(context.view, service);
  if (!target) return undefined;
  const users = describeUsers(service, usersOfService(context, service));
  return finding('service.missing-target', users ? 'critical' : 'info', service, {
    title: text`${kindRef(service)} is another name for ${kindRef(target)}, which does not exist.${users ? text` That cuts off ${users}.` : ''}`,
    advice: text`Create that Service, or correct externalName: ${kubectl('edit', service)}`,
    culprit: target,
  });
};

export function aliasStanding(view: ClusterView, service: Service): Standing {
  const target = aliasTarget(service);
  if (!target)
    return {
      state: 'it is only a name for an outside host',
      unseen: [{ what: 'that host', why: 'it is outside the cluster' }],
    };
  const state = text`it is another name for ${kindRef(target)}`;
  const end = resolved(view, service);
  if (readyEndpoints(view, end) || (end.selector && isIdle(view, end))) return { state };
  return { state, doubt: { what: text`what answers at ${kindRef(target)}`, why: 'I see no ready endpoint there' } };
}
