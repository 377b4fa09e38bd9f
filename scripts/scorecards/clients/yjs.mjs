// Usage: node yjs.mjs PACKAGE, where that is a version of y-websocket
import WebSocket from "ws";
import { Doc } from "yjs";

const { WebsocketProvider } = await import(process.argv[2]);
new WebsocketProvider("wss://sync.example.com", "room", new Doc(), { WebSocketPolyfill: WebSocket, disableBc: true });
