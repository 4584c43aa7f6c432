// What was typed after a command's name, placed in its options. Nothing is ever dropped.

/**
 * `fields` have a `name`, `free` if they take any text, and `take(text)`, which fills the field
 * and says whether the text fits. Gives a `problem`, or says whether anything was `guessed`.
 */
export function placeArguments(fields, typed) {
  const named = new RegExp(`(?:^|\\s)(${fields.map(({ name }) => name).join("|") || "(?!)"}):`);
  const [leading, ...pairs] = typed.split(named);
  let open = fields;
  for (let at = 0; at < pairs.length; at += 2) {
    const [name, text] = [pairs[at], pairs[at + 1].trim()];
    const field = open.find((each) => each.name === name);
    if (!field) return { problem: `“${name}” is given twice.` };
    if (text && !field.take(text)) return { problem: `“${text}” does not fit “${name}”.` };
    open = open.filter((each) => each !== field);
  }
  return placeWords(open, leading.match(/\S+\s*/g) ?? []);
}

// In the options' order. Free text takes all that the options around it leave.
function placeWords(fields, words) {
  const text = fields.find(({ free }) => free);
  const place = text ? fields.indexOf(text) : fields.length;
  let before = fields.slice(0, place);
  const takes = (word) => (field) => !field.free && field.take(word.trim());
  for (let field; words.length && (field = before.find(takes(words[0]))); words.shift()) {
    before = before.filter((each) => each !== field);
  }
  const count = words.length;
  for (const field of fields.slice(place + 1).reverse()) {
    if (words.length > 1 && takes(words.at(-1))(field)) words.pop();
  }
  const rest = words.join("").trim();
  if (rest && !text?.take(rest)) return { problem: `“${rest}” does not fit any of its options.` };
  // "this is fine" may be a text and its verdict, or only a text.
  return { guessed: words.length < count };
}
