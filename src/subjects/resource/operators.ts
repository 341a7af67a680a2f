import { clusterWide, type Endpoint, namespaced } from '../../cluster/resource.js';
import type { AnySubject } from '../subject.js';
import { addOnResource } from './object.js';
import { conventionalSubject } from './subject.js';

const ARGO = 'argoproj.io/v1alpha1';
const FLUX_SOURCES = 'source.toolkit.fluxcd.io/v1';
const CERT_MANAGER = 'cert-manager.io/v1';

const addOn = (endpoint: Endpoint, ...shortNames: string[]): AnySubject =>
  conventionalSubject(addOnResource(endpoint), ...shortNames);

/** The resources of common operators, which triage covers wherever they are installed. */
export const operatorSubjects = [
  addOn(namespaced(ARGO, 'Application'), 'app'),
  addOn(namespaced(ARGO, 'Rollout'), 'rollout', 'ro'),
  addOn(namespaced('kustomize.toolkit.fluxcd.io/v1', 'Kustomization'), 'ks'),
  addOn(namespaced('helm.toolkit.fluxcd.io/v2', 'HelmRelease'), 'hr'),
  addOn(namespaced(FLUX_SOURCES, 'GitRepository'), 'gitrepo'),
  addOn(namespaced(FLUX_SOURCES, 'OCIRepository'), 'ocirepo'),
  addOn(namespaced(FLUX_SOURCES, 'HelmRepository'), 'helmrepo'),
  addOn(namespaced(CERT_MANAGER, 'Certificate'), 'cert'),
  addOn(namespaced(CERT_MANAGER, 'Issuer')),
  addOn(clusterWide(CERT_MANAGER, 'ClusterIssuer')),
];
