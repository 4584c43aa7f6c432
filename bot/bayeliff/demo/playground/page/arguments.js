// What was typed after a command's name, placed in its options. Nothing is ever dropped.

/**
 * `fields` have a `name`, an `input`, and `parse(text)`, which gives the input's value if the text
 * fits. They are `free` if they take any text, and `needsName` if a bare value, such as "false",
 * would not show what it sets. Gives a `problem`, or says whether anything was `guessed`.
 */
export function placeArguments(fields, typed) {
  const named = new RegExp(`(?:^|\\s)(${fields.map(({ name }) => name).join("|") || "(?!)"}):`);
  const [leading, ...pairs] = typed.split(named);
  let open = fields;
  for (let at = 0; at < pairs.length; at += 2) {
    const [name, text] = [pairs[at], pairs[at + 1].trim()];
    const field = open.find((each) => each.name === name);
    if (!field) return { problem: `“${name}” is given twice.` };
    if (text && !take(field, text)) return { problem: `“${text}” does not fit “${name}”.` };
    open = open.filter((each) => each !== field);
  }
  return placeWords(open, leading.match(/\S+\s*/g) ?? []);
}

function take({ input, parse }, text) {
  const value = parse(text);
  if (value !== undefined) input.value = value;
  return value !== undefined;
}

// A word goes to the one option that it can mean. Free text takes all that the others leave.
function placeWords(fields, words) {
  const text = fields.find(({ free }) => free);
  const place = text ? fields.indexOf(text) : fields.length;
  const fitting = (among, word) => among.filter((field) => !field.free && !field.input.value && field.parse(word));
  const sure = ([first, ...others]) => first && !first.needsName && (first.option.required || !others.length);
  const placed = (among, word) => sure(fitting(among, word)) && take(fitting(among, word)[0], word);
  while (words.length && placed(fields.slice(0, place), words[0].trim())) words.shift();
  const count = words.length;
  while (words.length > 1 && placed(fields.slice(place + 1), words.at(-1).trim())) words.pop();
  const rest = words.join("").trim();
  // "this is fine" may be a text and its verdict, or only a text.
  if (!rest || (text && take(text, rest))) return { guessed: words.length < count };
  const word = words[0].trim();
  const named = fitting(fields, word).map(({ name }) => `${name}:${word}`);
  if (named.length) return { problem: `Name the option that “${word}” is for: ${named.join(", ")}.` };
  return { problem: `“${rest}” does not fit any of its options.` };
}
