interface Layout {
  /** The end of a path. Capitals stand for the parts that are read from it. */
  path: string;
  /**
   * `list`: every object of one kind, in one namespace or cluster-wide.
   * `typed list`: the same if it is a PodList or the like, since people give their own files these names.
   * `list, if any`: the same, and a namespace without the file has none.
   * `one of all`: one object of a kind that the tool takes in full.
   * `sample`: objects that the tool chose, which say nothing about any other.
   * `failures`: the lists that the tool asked for and did not get.
   */
  holds:
    | 'list'
    | 'typed list'
    | 'list, if any'
    | 'one of all'
    | 'sample'
    | 'failures'
    | 'log'
    | 'previous log'
    | 'nothing';
  /** The tool writes x for each character of some labels' values. */
  hidesLabels?: boolean;
}

const LISTED_BY_KUBECTL = 'events|replication-controllers|services|daemonsets|deployments|replicasets|pods';
const GATHERED_IN_FULL = 'nodes|persistentvolumes|storageclasses|csinodes|csidrivers|volumeattachments';

/** Where each tool keeps what. The first match counts. */
const LAYOUTS: readonly Layout[] = [
  // What macOS adds to an archive.
  { path: '\\._ANY', holds: 'nothing' },

  // Troubleshoot. Its logs are in the last rows.
  { path: 'cluster-resources/(auth-cani-list|image-pull-secrets)/.*', holds: 'nothing' },
  { path: 'cluster-resources/KIND-errors\\.json', holds: 'failures' },
  { path: 'cluster-resources/(ANY/)*ANY-errors\\.(json|log)', holds: 'nothing' },
  { path: 'cluster-resources/custom-resources/KIND\\.ANY/NAMESPACE.DATA', holds: 'list' },
  { path: 'cluster-resources/KIND/NAMESPACE.DATA', holds: 'list' },
  { path: 'cluster-resources/KIND.DATA', holds: 'list' },

  // must-gather, and `oc adm inspect`.
  { path: 'namespaces/NAMESPACE/pods/POD/CONTAINER/ANY/logs/current(\\.insecure)?\\.log', holds: 'log' },
  { path: 'namespaces/NAMESPACE/pods/POD/CONTAINER/ANY/logs/previous(\\.insecure)?\\.log', holds: 'previous log' },
  { path: 'namespaces/NAMESPACE/(?<word>pods)/ANY/ANY.DATA', holds: 'sample' },
  { path: 'namespaces/NAMESPACE/ANY/KIND/ANY.DATA', holds: 'sample' },
  { path: 'namespaces/NAMESPACE/ANY/KIND\\.yaml', holds: 'list' },
  { path: 'namespaces/(?<same>[^/]+)/\\k<same>\\.yaml', holds: 'sample' },
  { path: `cluster-scoped-resources/ANY/(?<word>${GATHERED_IN_FULL})/ANY.DATA`, holds: 'one of all' },
  { path: 'cluster-scoped-resources/ANY/KIND/ANY.DATA', holds: 'sample' },

  // Sonobuoy. Older versions write Pods.json for core_v1_pods.json.
  { path: 'meta/query-time\\.json', holds: 'failures' },
  { path: 'podlogs/NAMESPACE/POD/logs/CONTAINER\\.txt', holds: 'log' },
  { path: 'resources/ns/NAMESPACE/(ANY_)?KIND\\.json', holds: 'list, if any' },
  { path: 'resources/(cluster|non-ns)/(ANY_)?KIND\\.json', holds: 'list' },

  // Insights.
  { path: 'config/pod/NAMESPACE/logs/POD/CONTAINER_current\\.log', holds: 'log' },
  { path: 'config/pod/NAMESPACE/logs/POD/CONTAINER_previous\\.log', holds: 'previous log' },
  { path: 'namespaces/NAMESPACE/pods/POD/containers/CONTAINER/logs/last-ANY', holds: 'log' },
  { path: 'namespaces/NAMESPACE/pods/POD/containers/CONTAINER/logs-previous/last-ANY', holds: 'previous log' },
  // Lines that Insights picked out of a log.
  { path: 'config/pod/NAMESPACE/logs/POD/ANY', holds: 'nothing' },
  { path: 'config/(secrets|configmaps)/NAMESPACE/ANY/ANY', holds: 'nothing' },
  { path: 'config/(?<word>node)/ANY\\.json', holds: 'one of all', hidesLabels: true },
  { path: 'config/(?<word>pod|pdbs|persistentvolumeclaims)/NAMESPACE/ANY\\.json', holds: 'sample' },
  {
    path: 'config/(storage/)?(?<word>persistentvolumes|storageclasses|\\w+webhookconfigurations)/ANY\\.json',
    holds: 'sample',
  },

  // kubectl cluster-info dump.
  { path: `NAMESPACE/(?<word>${LISTED_BY_KUBECTL}).DATA`, holds: 'typed list' },
  { path: 'NAMESPACE/POD/logs\\.txt', holds: 'log' },

  // Troubleshoot, and logs that were saved by hand.
  { path: 'NAMESPACE/POD/CONTAINER-previous\\.log', holds: 'previous log' },
  { path: 'NAMESPACE/POD/CONTAINER\\.log', holds: 'log' },
];

const PARTS: Record<string, string> = {
  NAMESPACE: '(?<namespace>[a-z0-9-]+)',
  POD: '(?<pod>[a-z0-9.-]+)',
  CONTAINER: '(?<container>[a-z0-9-]+)',
  KIND: '(?<word>[A-Za-z-]+)',
  ANY: '[^/]+',
  '.DATA': '\\.(json|ya?ml)',
};

const PATTERNS = LAYOUTS.map(({ path, ...layout }) => ({
  layout,
  pattern: new RegExp(`/${path.replace(/NAMESPACE|POD|CONTAINER|KIND|ANY|\.DATA/g, (part) => PARTS[part] ?? part)}$`),
}));

/** What a file's path says about it. */
export interface Place extends Partial<Omit<Layout, 'path'>> {
  /** The tool's word for a kind. */
  word?: string;
  namespace?: string;
  pod?: string;
  container?: string;
}

export function placeOf(path: string): Place {
  for (const { layout, pattern } of PATTERNS) {
    const match = pattern.exec(path);
    if (match) return { ...layout, ...match.groups };
  }
  return {};
}
