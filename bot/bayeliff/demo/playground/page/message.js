// One message, drawn from Discord's JSON. Members' messages are plain text, but for mentions.
import { button, element, names } from "./dom.js";
import { inline, localLink, markdown } from "./markdown.js";

const BUTTON = 2;
const EPHEMERAL = 1 << 6;
const LOADING = 1 << 7;
const MENTION = /(<@\d+>)/;
const BUTTON_STYLES = [, "primary", "secondary", "success", "danger"];

export const isPrivate = ({ flags }) => Boolean(flags & EPHEMERAL);

export function drawMessage(message, send) {
  const time = new Date(message.timestamp).toLocaleTimeString([], { timeStyle: "short" });
  const uploads = message.attachments.map((upload) => ({ ...upload, url: `attachments/${message.id}/${upload.id}` }));
  return element(
    "article",
    { id: `m${message.id}`, className: isPrivate(message) ? "message private" : "message", tabIndex: -1 },
    message.referenced_message && replyLine(message.referenced_message),
    avatar(message),
    element(
      "div",
      { className: "body" },
      element(
        "header",
        {},
        element("b", {}, message.author.username),
        message.author.bot && element("span", { className: "tag" }, "APP"),
        element("time", {}, time),
      ),
      content(message),
      message.embeds.map((embed) => drawEmbed(embed, uploads)),
      looseUploads(uploads, message.embeds).map(drawUpload),
      drawControls(message, send),
      isPrivate(message) && element("footer", {}, `Only ${message.interaction_metadata.user.username} can see this`),
    ),
  );
}

function replyLine({ author, content }) {
  return element("div", { className: "reply" }, element("b", {}, author.username), " ", withNames(content));
}

function avatar({ author: { bot, username } }) {
  if (bot) return element("img", { className: "avatar", src: "icon.svg", alt: "" });
  const node = element("span", { className: "avatar", ariaHidden: "true" }, username[0]);
  const hue = [...username].reduce((sum, letter) => sum * 31 + letter.codePointAt(0), 7) % 360;
  node.style.setProperty("--hue", hue);
  return node;
}

function content({ author, flags, content }) {
  if (flags & LOADING) return element("div", { className: "subtext thinking" }, "Thinking…");
  const plain = () => content.split(MENTION).map((part, index) => (index % 2 ? inline(part) : part));
  return element("div", { className: "content" }, author.bot ? markdown(content) : plain().flat());
}

export function withNames(text) {
  return text.replace(/<@(\d+)>/g, (_, id) => `@${names.get(id) ?? "unknown"}`);
}

function drawEmbed(embed, uploads) {
  const href = localLink(embed.url);
  const image = uploads.find((upload) => shows(embed, upload));
  const node = element(
    "div",
    { className: "embed" },
    embed.author && element("div", { className: "author" }, embed.author.name),
    embed.title && element("h3", {}, href ? element("a", { href }, embed.title) : inline(embed.title)),
    embed.description && element("div", {}, markdown(embed.description)),
    embed.fields?.length && element("div", { className: "fields" }, embed.fields.map(drawField)),
    image && drawUpload(image),
    embed.footer && element("div", { className: "subtext" }, embed.footer.text),
  );
  if (embed.color) node.style.setProperty("--edge", `#${embed.color.toString(16).padStart(6, "0")}`);
  return node;
}

function drawField(field) {
  const className = field.inline ? "field inline" : "field";
  return element("div", { className }, element("h4", {}, inline(field.name)), markdown(field.value));
}

const shows = (embed, upload) => embed.image?.url === `attachment://${upload.filename}`;

function looseUploads(uploads, embeds) {
  return uploads.filter((upload) => !embeds.some((embed) => shows(embed, upload)));
}

function drawUpload({ filename, url, width }) {
  if (!width && !filename.endsWith(".png")) return element("a", { className: "file", href: url, download: filename }, filename);
  const picture = element("img", { className: "picture", src: url, alt: filename });
  return element("a", { href: url, target: "_blank", title: "Open at full size" }, picture);
}

function drawControls(message, send) {
  let waiting = false; // for the bot's answer to a press, which a second press would contradict
  const click = async (control, values) => {
    if (waiting) return;
    waiting = true;
    await send({ type: "Click", message: message.id, control, values });
    waiting = false;
  };
  const draw = (control) => (control.type === BUTTON ? drawButton : drawSelect)(control, click);
  return message.components.map((row) => element("div", { className: "row" }, row.components.map(draw)));
}

function drawButton({ label = "", emoji, style, disabled, url, custom_id }, click) {
  if (url) return element("a", { className: "button", href: localLink(url) ?? "#" }, label);
  return button(emoji ? `${emoji.name} ${label}` : label, () => click(custom_id), { className: BUTTON_STYLES[style], disabled });
}

// A disclosure: arrow keys on a native select would act on each option they pass.
function drawSelect(select, click) {
  const { placeholder = "", disabled, max_values } = select;
  if (disabled) return button(placeholder, () => {}, { disabled });
  const choices = element("div", { className: "choices" }, (max_values > 1 ? several : one)(select, pick));
  const node = element("details", { className: "select" }, element("summary", {}, placeholder), choices);
  node.firstChild.onclick = () => requestAnimationFrame(() => choices.scrollIntoView({ block: "nearest" }));
  function pick(values) {
    node.open = max_values > 1;
    return click(select.custom_id, values);
  }
  return node;
}

const described = ({ label, description }) => [label, description && element("small", {}, description)];

function one({ options }, pick) {
  return options.map((option) => button(described(option), () => pick([option.value])));
}

// Each change is sent at once, so that no button can act on a choice that the bot has not seen.
function several({ options, min_values = 1, max_values }, pick) {
  const boxes = options.map(({ value, default: checked }) => element("input", { type: "checkbox", value, checked }));
  const list = element("fieldset", {}, boxes.map((box, index) => element("label", {}, box, described(options[index]))));
  list.onchange = async () => {
    const values = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    if (values.length < min_values || values.length > max_values) return;
    list.disabled = true;
    await pick(values);
    list.disabled = false;
  };
  return list;
}
