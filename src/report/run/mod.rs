//! A suite's run as text, JUnit and Markdown.
