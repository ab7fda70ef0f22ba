import "fidelis/vitest/browser";
import { fidelis } from "fidelis/vitest/plugin";
import { expect } from "vitest";
import { defineConfig } from "vitest/config";
import { page } from "vitest/browser";

defineConfig({ plugins: [fidelis()] });
expect(page.getByRole("article")).toLookLike("card", { mask: [page.getByRole("time")] }) satisfies Promise<void>;
