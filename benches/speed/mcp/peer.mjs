// The support desk's `ticket_get` and `kb_search`, on the official TypeScript SDK and the same SQLite file.

import { DatabaseSync } from "node:sqlite";

import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const COMMON = new Set("and are can for how not our that the what with you".split(" "));

const database = new DatabaseSync(process.argv[2]);
const ticketById = database.prepare("SELECT * FROM ticket WHERE id = ?");
const allArticles = database.prepare("SELECT id, title, body FROM article ORDER BY id");

/** @param {{ ticket: string }} input */
function ticketGet({ ticket }) {
  const found = ticketById.get(ticket);
  if (!found) throw new Error(`there is no ticket \`${ticket}\``);
  return answer(found);
}

/** @param {{ query: string, limit?: number | null }} input */
function kbSearch({ query, limit }) {
  const words = [...new Set(query.toLowerCase().split(/[^\p{L}\p{N}]/u))];
  const keyWords = words.filter((word) => word.length > 2 && !COMMON.has(word));
  /** @param {string} text */
  const hits = (text) => {
    const lower = text.toLowerCase();
    return keyWords.filter((word) => lower.includes(word)).length;
  };
  const articles = allArticles.all();
  for (const article of articles) article.score = 2 * hits(article.title) + hits(article.body);
  const matches = articles.filter((article) => article.score > 0);
  return answer(matches.sort((a, b) => b.score - a.score).slice(0, limit ?? 3));
}

/** @param {unknown} output */
function answer(output) {
  return { content: [{ type: "text", text: JSON.stringify(output) }] };
}

const search = { query: z.string().min(1).max(500), limit: z.int().min(1).max(10).nullish() };
const server = new McpServer({ name: "peer", version: "1.0.0" });
server.registerTool("ticket_get", { inputSchema: z.strictObject({ ticket: z.string() }) }, ticketGet);
server.registerTool("kb_search", { inputSchema: z.strictObject(search) }, kbSearch);
await server.connect(new StdioServerTransport());
