// One message, drawn from the JSON that the bot sent. Members' messages are plain text.
import { button, element } from "./dom.js";
import { inline, localLink, markdown } from "./markdown.js";

const BUTTON = 2;
const BUTTON_STYLES = [, "primary", "secondary", "success", "danger"];

export function drawMessage(message, send) {
  const time = new Date(message.time).toLocaleTimeString([], { timeStyle: "short" });
  return element(
    "article",
    { id: `m${message.id}`, className: message.onlyFor ? "message private" : "message", tabIndex: -1 },
    message.replyTo && replyLine(message.replyTo),
    avatar(message),
    element(
      "div",
      { className: "body" },
      element(
        "header",
        {},
        element("b", {}, message.author.name),
        message.bot && element("span", { className: "tag" }, "APP"),
        element("time", {}, time),
      ),
      content(message),
      message.embeds.map((embed) => drawEmbed(embed, message.uploads)),
      looseUploads(message).map(drawUpload),
      drawControls(message, send),
      message.onlyFor && element("footer", {}, `Only ${message.onlyFor} can see this`),
    ),
  );
}

function replyLine({ author, content }) {
  return element("div", { className: "reply" }, element("b", {}, author), " ", content);
}

function avatar({ bot, author }) {
  if (bot) return element("img", { className: "avatar", src: "icon.svg", alt: "" });
  const node = element("span", { className: "avatar", ariaHidden: "true" }, author.name[0]);
  const hue = [...author.name].reduce((sum, letter) => sum * 31 + letter.codePointAt(0), 7) % 360;
  node.style.setProperty("--hue", hue);
  return node;
}

function content({ bot, loading, content }) {
  if (loading) return element("div", { className: "subtext thinking" }, "Thinking…");
  return element("div", { className: "content" }, bot ? markdown(content) : content);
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

const shows = (embed, upload) => embed.image?.url === `attachment://${upload.name}`;

function looseUploads({ uploads, embeds }) {
  return uploads.filter((upload) => !embeds.some((embed) => shows(embed, upload)));
}

function drawUpload({ name, url }) {
  if (!name.endsWith(".png")) return element("a", { className: "file", href: url, download: name }, name);
  const picture = element("img", { className: "picture", src: url, alt: name });
  return element("a", { href: url, target: "_blank", title: "Open at full size" }, picture);
}

function drawControls(message, send) {
  let waiting = false; // for the bot's answer to a press, which a second press would contradict
  const click = async (label, values = []) => {
    if (waiting) return;
    waiting = true;
    await send({ type: "Click", message: message.id, label, values });
    waiting = false;
  };
  const draw = (control) => (control.type === BUTTON ? drawButton : drawSelect)(control, click);
  return message.components.map((row) => element("div", { className: "row" }, row.components.map(draw)));
}

function drawButton({ label = "", emoji, style, disabled, url }, click) {
  if (url) return element("a", { className: "button", href: localLink(url) ?? "#" }, label);
  return button(emoji ? `${emoji.name} ${label}` : label, () => click(label), { className: BUTTON_STYLES[style], disabled });
}

// A disclosure: arrow keys on a native select would act on each option they pass.
function drawSelect(select, click) {
  const { placeholder = "", disabled, max_values } = select;
  if (disabled) return button(placeholder, () => {}, { disabled });
  const choices = element("div", { className: "choices" }, (max_values > 1 ? several : one)(select, pick));
  const node = element("details", { className: "select" }, element("summary", {}, placeholder), choices);
  node.ontoggle = () => node.open && choices.scrollIntoView({ block: "nearest" });
  function pick(values) {
    node.open = false;
    click(placeholder, values);
  }
  return node;
}

const described = ({ label, description }) => [label, description && element("small", {}, description)];

function one({ options }, pick) {
  return options.map((option) => button(described(option), () => pick([option.value])));
}

function several({ options, min_values = 1, max_values }, pick) {
  const boxes = options.map(({ value, default: checked }) => element("input", { type: "checkbox", value, checked }));
  const values = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  const apply = button("Apply", () => pick(values()), { className: "primary" });
  const check = () => (apply.disabled = values().length < min_values || values().length > max_values);
  check();
  return [...boxes.map((box, index) => element("label", { onchange: check }, box, described(options[index]))), apply];
}
