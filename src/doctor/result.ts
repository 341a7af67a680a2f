export interface Result {
  what: string;
  state: 'ok' | 'risky' | 'broken' | 'unknown';
  why?: string;
  mend?: string;
}
