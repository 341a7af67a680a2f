import type { ScaledObject } from '../../cluster/objects/add-ons.js';
import { isTrue } from '../../cluster/objects/meta.js';
import type { Service } from '../../cluster/objects/service.js';
import type { Workload } from '../../cluster/objects/workload.js';
import { autoscalersOf, hpasOf } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';
import { workloadsBehind } from '../../network/endpoints.js';
import { kubectl } from '../../report/kubectl.js';
import type { Unchecked } from '../../report/report.js';
import { kindRef, type Phrase, text } from '../../report/text.js';
import { present } from '../../util/collections.js';
import { fixTrigger, liftPause } from '../hpa/keda.js';
import { scalerOf, toScaler } from '../hpa/scaler.js';

interface Stall {
  scaler: ScaledObject;
  why: string;
  advice: Phrase;
}

function stallOf(scaler: ScaledObject): Stall | undefined {
  const { Ready: ready, Active: active, Fallback: fallback } = scaler.conditions;
  const keda = toScaler(scaler, scaler);
  const pauses = keda.pauses.filter((pause) => pause !== 'paused-scale-in');
  if (pauses.length > 0) return { scaler, why: 'is paused', advice: liftPause(keda, ...pauses) };
  if (ready?.status === 'False')
    return { scaler, why: 'is not ready', advice: text`Correct it as KEDA says: ${kubectl('describe', scaler)}` };
  const isBlind = !isTrue(active) && (isTrue(fallback) || scaler.failing.length > 0);
  return isBlind ? { scaler, why: 'cannot read its trigger', advice: fixTrigger(keda) } : undefined;
}

/** The ScaledObject that should wake a workload, and will not. */
export function stalledScaler(view: ClusterView, workload: Workload): Stall | undefined {
  return present(autoscalersOf(view, 'ScaledObject', workload).map(stallOf))[0];
}

/** Something wakes it when work arrives, so having no pod is its resting state. */
function isHeldAtZero(view: ClusterView, workload: Workload): boolean {
  if (Object.keys(workload.labels).some((key) => key.startsWith('serving.knative.dev/'))) return true;
  if (autoscalersOf(view, 'ScaledObject', workload).length > 0) return !stalledScaler(view, workload);
  return hpasOf(view, workload).some(({ min, owner }) => min === 0 || owner?.kind === 'ScaledObject');
}

export function isIdle(view: ClusterView, service: Service): boolean {
  const behind = workloadsBehind(view, service);
  const isKnative = Object.keys(service.labels).some((key) => /knative\.dev\//.test(key));
  return (
    isKnative ||
    (behind.length > 0 && behind.every((workload) => workload.wanted === 0 && isHeldAtZero(view, workload)))
  );
}

/** An HPA shows that KEDA is in charge, but only the ScaledObject shows whether it works. */
export function wakingDoubt(view: ClusterView, service: Service): Unchecked<Phrase> | undefined {
  const hpas = workloadsBehind(view, service).flatMap((workload) => hpasOf(view, workload));
  const unseen = present(hpas.map((hpa) => scalerOf(view, hpa))).find(({ object }) => !object);
  return (
    unseen && {
      what: text`whether ${kindRef(unseen.ref)} can wake it`,
      why: view.whyUnseen('ScaledObject', service.namespace) ?? 'it was not found',
    }
  );
}
