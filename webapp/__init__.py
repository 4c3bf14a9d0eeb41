"""The Gradio app: handlers call ccbench and format its answers."""
