import type { ObjectRef } from '../report/report.js';
import type { ApiClient } from './api.js';
import type { ClusterEvent } from './objects/on-demand.js';
import type { Resource } from './resource.js';
import type { ClusterView } from './view.js';

export interface Scope {
  namespace?: string;
  name?: string;
}

export interface Scale {
  replicas: number;
  selector: string | undefined;
}

/** A cluster to ask about: live, or a dump. What the view leaves out is read for one question at a time. */
export interface ClusterSource {
  readonly view: ClusterView;
  /** Absent for a dump. */
  readonly api?: ApiClient;
  /** False for a dump that kubectl wrote, where a kind may be missing because nobody asked for it. */
  readonly complete: boolean;
  now(): number;
  /** Says why the view is behind the cluster, if it is. */
  staleness(): string | undefined;
  read<Parsed>(resource: Resource<Parsed>, scope: Scope): Promise<Parsed[]>;
  eventsOf(object: ObjectRef): Promise<ClusterEvent[]>;
  /** The scale subresource of any kind; undefined when the object does not exist. */
  scaleOf(target: ObjectRef & { apiVersion?: string }): Promise<Scale | undefined>;
}
