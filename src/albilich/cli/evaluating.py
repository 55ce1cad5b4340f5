import click

eval_ = click.Group("eval")
