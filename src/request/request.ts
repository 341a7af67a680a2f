import { z } from 'zod';
import { COMMANDS, type Command } from './commands.js';

const destinationSchema = z.object({
  kind: z.string().optional(),
  namespace: z.string().optional(),
  name: z.string(),
  port: z.union([z.number(), z.string()]).optional(),
});
export type Destination = z.infer<typeof destinationSchema>;

export const requestSchema = z.object({
  command: z.enum(Object.keys(COMMANDS) as [Command]),
  /** A kind in the registry, or else the word that discovery must find. */
  kind: z.string().optional(),
  group: z.string().optional(),
  name: z.string().optional(),
  namespace: z.string().optional(),
  /** In `jobs/resizer` the first word may be a kind or a namespace. This is that word. */
  orNamespace: z.string().optional(),
  allNamespaces: z.boolean().optional(),
  cluster: z.string().optional(),
  /** Set when `name` is a URL's host. */
  path: z.string().optional(),
  to: destinationSchema.optional(),
  /** With `can-drain`: a label selector of nodes, in kubectl's syntax. */
  selector: z.string().optional(),
  maxPods: z.number().optional(),
  container: z.string().optional(),
  /** With `rollback`. */
  revision: z.number().optional(),
  /** With `scale`. */
  replicas: z.number().optional(),
  /** How far back `changes` looks, in milliseconds. */
  since: z.number().optional(),
  /** With `why`: the alert whose claim is to be checked. Its labels name the subject, unless `name` does. */
  alert: z
    .object({
      name: z.string(),
      labels: z.record(z.string(), z.string()),
      /** Its group has members about other objects. */
      hasOthers: z.boolean().optional(),
    })
    .optional(),
  /** A question in a person's own words. What it is about is found among the cluster's objects. */
  sentence: z.string().optional(),
  detail: z.boolean().optional(),
});
export type Request = z.infer<typeof requestSchema>;
