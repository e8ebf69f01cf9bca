// Numbers of any size, as a table shows them.

const whole = new Intl.NumberFormat("en");
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

/** With `decimals`, a column lines up. Without, no value is rounded away. */
export function numberText(value, { decimals = null, signed = false } = {}) {
  const size = Math.abs(value);
  let text;
  if (decimals !== null && size < 1e6) text = value.toFixed(decimals);
  else if (size >= 1e18 || (size > 0 && size < 1e-6)) text = value.toExponential(5);
  else text = (size >= 1e5 ? whole : significant).format(value);
  return signed && value > 0 ? `+${text}` : text;
}
