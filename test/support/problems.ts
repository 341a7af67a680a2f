/** The ids of a report's findings above info. */
export const problems = ({ findings }) => findings.filter(({ severity }) => severity !== 'info').map(({ id }) => id);
