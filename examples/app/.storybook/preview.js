import "../src/index.css";
