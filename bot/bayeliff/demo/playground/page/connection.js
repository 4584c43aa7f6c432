// The websocket, which opens again whenever it closes.
// Each action that is sent gets one answer, with a `problem` if it was not done.
const OFFLINE = { problem: "Not connected, so nothing was sent." };
const UNANSWERED = { problem: "The connection was lost, so that may not have been done." };
const RETRY_MILLISECONDS = 1000;

/** `query()` gives the parameters for each new connection. */
export function connect(handlers, query) {
  const waiting = new Map();
  let socket;
  let count = 0;

  function open() {
    socket = new WebSocket(`ws://${location.host}/socket?${new URLSearchParams(query())}`);
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      if (event.kind !== "done") return handlers[event.kind](event);
      waiting.get(event.id)?.(event);
      waiting.delete(event.id);
    };
    socket.onclose = () => {
      handlers.closed();
      waiting.forEach((resolve) => resolve(UNANSWERED));
      waiting.clear();
      setTimeout(open, RETRY_MILLISECONDS);
    };
  }

  open();
  return async (action) => {
    if (socket.readyState !== WebSocket.OPEN) return OFFLINE;
    socket.send(JSON.stringify({ id: ++count, action }));
    return new Promise((resolve) => waiting.set(count, resolve));
  };
}
