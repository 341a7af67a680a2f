import type { CallToolResult } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { formatRequest } from '../engine/format-request.js';
import { messageOf, NoAnswer } from '../report/no-answer.js';
import { type Report, SEVERITIES } from '../report/report.js';
import { clip } from '../report/words.js';
import { bounded, MOST_CHARACTERS } from './bound.js';

const objectSchema = z.looseObject({ kind: z.string(), namespace: z.string().optional(), name: z.string() });

/** The main fields of the JSON output. Every tool's listing repeats this, so it stays short and open. */
export const resultSchema = z.looseObject({
  schemaVersion: z.literal(1),
  source: z.string().describe('The cluster or dump that was read.'),
  verdict: z.enum(['problem', 'healthy', 'unknown']).describe('Unknown is no all-clear.'),
  summary: z.string(),
  findings: z.array(
    z.looseObject({
      id: z.string(),
      severity: z.enum(SEVERITIES),
      object: objectSchema,
      title: z.string(),
      evidence: z.array(z.string()),
      advice: z.string(),
    }),
  ),
  checked: z.array(z.string()),
  unchecked: z.array(z.looseObject({ what: z.string(), why: z.string() })),
  lines: z.array(z.string()).optional(),
  stale: z.string().optional(),
  omitted: z.record(z.string(), z.number()).optional().describe('How many entries each list lost to the size limit.'),
});

/** The text repeats the structured content, for clients that show a model only one of them. */
export function resultOf(report: Report & { source: string }): CallToolResult {
  const structuredContent = { ...bounded(report) };
  return { structuredContent, content: [{ type: 'text', text: JSON.stringify(structuredContent) }] };
}

export function refusalOf(error: unknown): CallToolResult {
  const choices = error instanceof NoAnswer && error.choices.length > 1 ? error.choices : [];
  const text = [messageOf(error), ...choices.map(({ request }) => `  ${formatRequest(request)}`)].join('\n');
  return { isError: true, content: [{ type: 'text', text: clip(text, MOST_CHARACTERS) }] };
}
