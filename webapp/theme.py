"""The look of the page. Its greys are neutral, so that they do not tint a photo by contrast."""

from pathlib import Path

import gradio as gr

STATIC = Path(__file__).parent / "static"


def theme() -> gr.themes.Base:
    """The font comes from this server, without Gradio's semi-bold, which lacks most letters."""
    font = (gr.themes.LocalFont("IBM Plex Sans", (400, 700)), gr.themes.Font("sans-serif"))
    base = gr.themes.Base(primary_hue="blue", neutral_hue="neutral", radius_size="lg", font=font)
    return base.set(
        body_background_fill="#f7f7f7",
        body_background_fill_dark="#111111",
        body_text_color_subdued="*neutral_500",
        body_text_color_subdued_dark="*neutral_400",
        block_background_fill="white",
        block_background_fill_dark="#1b1b1b",
        block_radius="*radius_lg",
        block_border_color_dark="#303030",
        border_color_primary_dark="#303030",
        block_title_text_color="*neutral_600",
        block_title_text_color_dark="*neutral_300",
        block_title_text_weight="600",
        block_title_text_size="*text_sm",
        input_background_fill="*neutral_50",
        input_background_fill_dark="#262626",
        input_border_width="1px",
        input_border_color_dark="#383838",
        input_radius="*radius_md",
        button_large_text_size="*text_md",
        button_large_radius="*radius_md",
        button_primary_background_fill="*primary_600",
        button_primary_background_fill_hover="*primary_700",
        button_secondary_background_fill="white",
        button_secondary_background_fill_dark="#262626",
        button_secondary_background_fill_hover="*neutral_100",
        button_secondary_background_fill_hover_dark="#333333",
        button_secondary_border_color="*neutral_300",
        button_secondary_border_color_dark="#404040",
        button_border_width="1px",
        color_accent="*primary_500",
    )
