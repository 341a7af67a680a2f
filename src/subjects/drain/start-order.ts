import { getOrMake } from '../../util/collections.js';
import { ordinalOf } from '../workload/next-pod.js';
import type { Mover } from './mover.js';
import type { Scene } from './scene.js';

/** A StatefulSet makes a pod only once all before it are ready, unless its policy is Parallel. */
export class StartOrder {
  readonly #scene: Scene;
  readonly #isReady: (mover: Mover) => boolean;
  readonly #members = new Map<string, Mover[]>();

  constructor(scene: Scene, isReady: (mover: Mover) => boolean) {
    this.#scene = scene;
    this.#isReady = isReady;
  }

  /** The earlier pod that keeps this one from being made. */
  waitsFor({ pod, workload, group }: Mover): Mover | undefined {
    const { view } = this.#scene;
    if (!view.workload(workload)?.startsInOrder) return undefined;
    const members = getOrMake(this.#members, group, () =>
      view.pods
        .ownedBy(workload)
        .sort((a, b) => ordinalOf(a) - ordinalOf(b))
        .map((member) => this.#scene.moverOf(member)),
    );
    const first = members.find((member) => !this.#isReady(member));
    return first && ordinalOf(first.pod) < ordinalOf(pod) ? first : undefined;
  }
}
