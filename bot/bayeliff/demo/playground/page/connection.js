// The websocket. Each action that is sent gets one answer, with a `problem` if it was not done.
const OFFLINE = { problem: "Not connected, so nothing was sent.", offline: true };

export function connect(handlers) {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  const waiting = new Map();
  let count = 0;
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    if (event.kind !== "done") return handlers[event.kind](event);
    waiting.get(event.id)?.(event);
    waiting.delete(event.id);
  };
  socket.onclose = () => {
    handlers.closed();
    waiting.forEach((resolve) => resolve(OFFLINE));
  };
  return async (action) => {
    if (socket.readyState !== WebSocket.OPEN) return OFFLINE;
    socket.send(JSON.stringify({ id: ++count, action }));
    return new Promise((resolve) => waiting.set(count, resolve));
  };
}
