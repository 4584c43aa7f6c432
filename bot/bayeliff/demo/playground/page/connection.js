// The websocket through which the page watches, which opens again whenever it closes, and its actions.
const RETRY_MILLISECONDS = 1000;

export function watch({ welcome, message, closed }) {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    if (event.world) welcome(event.world);
    else message(event.message);
  };
  socket.onclose = () => {
    closed();
    setTimeout(() => watch({ welcome, message, closed }), RETRY_MILLISECONDS);
  };
}

/** Acts as this tab's member. The answer has a `problem` if it was not done. */
export async function request(action) {
  const body = JSON.stringify({ ...action, member: sessionStorage.member });
  try {
    return await (await fetch("actions", { method: "POST", body })).json();
  } catch {
    return { problem: "The playground did not answer, so that may not have been sent." };
  }
}
