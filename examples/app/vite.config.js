import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";

export default {
  plugins: [react(), tailwind()],
  // With source maps, findings name the line of the SCSS file.
  css: { devSourcemap: true },
};
