// Calls `fidelis mcp` through the official TypeScript client, and prints what came back as JSON.
import process from "node:process";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** A first check starts the browser, which takes long on a busy machine. */
const PATIENCE = { timeout: 300_000 };

const env = /** @type {Record<string, string>} */ (process.env);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env }));

/** @param {string} name */
const call = async (name) => (await client.callTool({ name, arguments: {} }, undefined, PATIENCE)).content;
const tools = (await client.listTools()).tools.map((tool) => tool.name);
process.stdout.write(JSON.stringify({ tools, check: await call("check"), inspect: await call("inspect") }));
await client.close();
