const MASK = '[masked]';
const SECRET_NAME = `(?:pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|api[_-]?key|(?:access|private|secret|account)[_-]?key(?:[_-]?(?:id|base))?|credentials?|signature|sig)`;
const VALUE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|[^\s,;&]+)`;

const RULES: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g, MASK],
  // The middle of a key whose first line has scrolled out of a log's tail.
  [/^[A-Za-z0-9+/]{60,}={0,2}$/gm, MASK],
  [/(:\/\/[^\s/:@]*:)[^\s/]+@/g, `$1${MASK}@`],
  [/([\w-]:)[^\s:@]+(@tcp\()/g, `$1${MASK}$2`],
  [/\b(Bearer\s+)[\w.~+/=-]{8,}/gi, `$1${MASK}`],
  [/\b((?:Authorization|Cookie)\\?["']?\s*[:=]\s*\\?["']?)[^\n"']+/gi, `$1${MASK}`],
  [/\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, MASK],
  [/\b(?:xox[a-z]|xapp|glpat|sk)-[\w-]{16,}|\bxox[a-z]-[\w-]+|\b(?:gh[pousr]|github_pat|[sr]k_live)_\w{10,}/g, MASK],
  [/\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30,}/g, MASK],
  [/(hooks\.slack\.com\/)[\w/-]+/g, `$1${MASK}`],
  [/(--pass(?:word)?\s+)[^\s-]\S*/gi, `$1${MASK}`],
  [new RegExp(String.raw`(${SECRET_NAME}(?:\s?=\s?|\\?["']:\s?))${VALUE}`, 'gi'), `$1${MASK}`],
  // Not after a slash, where it is an object's name, nor without a space, where it is an image and its tag.
  [
    new RegExp(
      String.raw`(${SECRET_NAME}(?<!/[\w.-]{1,80}): +(?! |Get |Post |unexpected |failed )|password:)${VALUE}`,
      'gi',
    ),
    `$1${MASK}`,
  ],
];

/** The one place where credentials in logs and messages are masked. */
export function maskCredentials(text: string): string {
  return RULES.reduce((masked, [pattern, replacement]) => masked.replace(pattern, replacement), text);
}
