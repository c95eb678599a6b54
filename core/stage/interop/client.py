"""A discord.py bot that prints what it sees, one JSON object a line.

Usage: client.py API_URL GATEWAY_URL TOKEN [VOICE_CHANNEL]
Only the library's two base URLs are changed.

Given a voice channel's id, it joins that channel and plays each file that a line of
standard input names, once its encryption is up. At the end of input it leaves and
exits. A file is a 16-bit WAV, or raw 16-bit little-endian mono at 48 kHz.
SSL_CERT_FILE must hold the stage's voice certificate.
"""

import asyncio
import io
import json
import logging
import struct
import sys
import wave
from collections.abc import Awaitable
from pathlib import Path

import discord
import yarl
from discord import app_commands
from discord.gateway import DiscordWebSocket
from discord.http import Route

RATE = 48_000
FRAME = 960
DEADLINE = 60


def report(event: str, **fields: object) -> None:
    print(json.dumps({"event": event, **fields}), flush=True)


class Reporter(discord.Client):
    async def on_ready(self) -> None:
        server = self.guilds[0]
        rights = {it.name: it.permissions_for(server.me) for it in server.channels}
        report(
            "ready",
            user=server.me.name,
            role=server.self_role and server.self_role.id,
            visible=sorted(name for name, may in rights.items() if may.view_channel),
            writable=sorted(name for name, may in rights.items() if may.send_messages),
        )

    async def on_resumed(self) -> None:
        report("resumed")

    async def on_message(self, message: discord.Message) -> None:
        if message.author == self.user:
            return
        replied = message.reference and message.reference.resolved
        report(
            "message",
            text=message.content,
            author=message.author.display_name,
            channel=str(message.channel),
            server=message.guild and message.guild.name,
            webhook=message.webhook_id,
            mentions=[user.name for user in message.mentions],
            files=[file.filename for file in message.attachments],
            voice=message.flags.voice and message.attachments[0].duration,
            embeds=[embed.title for embed in message.embeds],
            forwards=[snapshot.content for snapshot in message.message_snapshots],
            replies_to=getattr(replied, "content", None),
        )
        if message.content == "!reply":
            reply = await message.reply("draft")
            report("replied", text=(await reply.edit(content="final")).content)
        elif message.content == "!tour":
            await tour(message)
        elif message.content == "!sync":
            await sync_commands(self)
        elif message.content == "!card":
            file = discord.File(io.BytesIO(b"\0\xff\r\n--"), "plan.bin")
            card = await message.channel.send("Go on?", view=Card(), file=file)
            report("carded", file=list(await card.attachments[0].read()))

    async def on_message_edit(self, old: discord.Message, new: discord.Message) -> None:
        if new.author != self.user and old.content != new.content:
            report("edited", before=old.content, after=new.content)

    async def on_message_delete(self, message: discord.Message) -> None:
        if message.author != self.user:
            report("deleted", text=message.content)

    async def on_error(self, event: str, /, *_: object, **__: object) -> None:
        report("error", during=event, error=repr(sys.exc_info()[1]))


class Card(discord.ui.View):
    @discord.ui.button(label="Peek")
    async def peek(self, tap: discord.Interaction, _: object) -> None:
        sent = await tap.response.send_message(f"Hello, {tap.user}", ephemeral=True)
        report("whispered", ephemeral=sent.is_ephemeral())

    @discord.ui.button(label="Wait")
    async def later(self, tap: discord.Interaction, _: object) -> None:
        await tap.response.defer()

    @discord.ui.button(label="Why", style=discord.ButtonStyle.danger, row=1)
    async def why(self, tap: discord.Interaction, _: object) -> None:
        await tap.response.send_modal(Reason())


class Reason(discord.ui.Modal, title="Your reason"):
    """Has a field in each of Discord's two layouts."""

    def __init__(self) -> None:
        super().__init__()
        self.short: discord.ui.TextInput[Reason] = discord.ui.TextInput(
            label="In short"
        )
        self.full: discord.ui.TextInput[Reason] = discord.ui.TextInput()
        self.add_item(self.short)
        self.add_item(discord.ui.Label(text="In full", component=self.full))

    async def on_submit(self, tap: discord.Interaction, /) -> None:
        again = await refusal(tap.response.send_modal(Reason()))
        await tap.response.edit_message(content=f"{self.short}: {self.full}", view=None)
        report("submitted", again=again)


async def teas(_: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
    kinds = [kind for kind in ("oolong", "rooibos", "sencha") if typed in kind]
    return [app_commands.Choice(name=kind.title(), value=kind) for kind in kinds]


tea = app_commands.Group(name="tea", description="Tea")


@tea.command(description="Pour some")
@app_commands.autocomplete(kind=teas)
async def pour(
    use: discord.Interaction,
    kind: str,
    guest: discord.Member,
    room: discord.TextChannel,
    cups: app_commands.Range[int, 1, 5] = 1,
) -> None:
    await use.response.defer(ephemeral=True)
    too_long = await refusal(use.edit_original_response(content="a" * 2001))
    await use.edit_original_response(content=f"{cups} {kind} for {guest} in {room}")
    await use.followup.send("More?", ephemeral=True)
    report("poured", too_long=too_long)


@app_commands.context_menu(name="Quote")
async def quote(use: discord.Interaction, message: discord.Message) -> None:
    await use.response.send_message(f"> {message.content}")


async def sync_commands(client: discord.Client) -> None:
    tree = app_commands.CommandTree(client)
    tree.add_command(tea)
    tree.add_command(quote)
    await tree.sync()
    # The library checks a description only as it is given.
    tea.description = "a" * 101
    refused = await refusal(tree.sync())
    names = sorted(command.name for command in await tree.fetch_commands())
    activity = discord.CustomActivity("Brewing")
    await client.change_presence(status=discord.Status.idle, activity=activity)
    report("synced", names=names, refusal=refused)


async def tour(message: discord.Message) -> None:
    """Uses the remaining routes, then provokes some refusals."""
    assert message.guild is not None
    await message.channel.typing()
    await message.add_reaction("👀")
    await message.add_reaction("✅")
    await message.remove_reaction("👀", message.guild.me)
    await message.author.send("psst")
    thread = await message.create_thread(name="Tour")
    await message.guild.fetch_channel(thread.id)
    await thread.send("kept")
    dropped = await thread.send("dropped")
    await dropped.delete()
    report(
        "toured",
        history=[earlier.content async for earlier in thread.history()],
        reactions=[str(it.emoji) for it in (await message.fetch()).reactions],
        refusals=[
            await refusal(message.create_thread(name="Again")),
            await refusal(thread.send("a" * 2001)),
            await refusal(thread.send("")),
            await refusal(message.edit(content="mine")),
            await refusal(dropped.delete()),
        ],
    )


async def refusal(request: Awaitable[object]) -> tuple[int, int] | None:
    try:
        await request
    except discord.HTTPException as error:
        return error.status, error.code
    return None


class Speaker(discord.Client):
    channel_id: int

    async def on_ready(self) -> None:
        channel = self.get_channel(self.channel_id)
        assert isinstance(channel, discord.VoiceChannel)
        voice = await channel.connect(timeout=DEADLINE)
        report("joined", members=sorted(member.name for member in channel.members))
        while path := (await asyncio.to_thread(sys.stdin.readline)).strip():
            await play(voice, read_audio(Path(path)))
            report("played", privacy_code=voice.voice_privacy_code)
        await voice.disconnect()
        report("left")
        await self.close()

    async def on_error(self, event: str, /, *_: object, **__: object) -> None:
        report("error", during=event, error=repr(sys.exc_info()[1]))
        await self.close()


async def play(voice: discord.VoiceClient, pcm: bytes) -> None:
    # The library would send it unencrypted, and has no event for a group being ready.
    async with asyncio.timeout(DEADLINE):
        while not voice.voice_privacy_code:
            await asyncio.sleep(0.02)
    loop = asyncio.get_running_loop()
    ended: asyncio.Future[Exception | None] = loop.create_future()
    voice.play(
        discord.PCMAudio(io.BytesIO(pcm)),
        after=lambda error: loop.call_soon_threadsafe(ended.set_result, error),
    )
    if error := await ended:
        raise error


def read_audio(path: Path) -> bytes:
    """As discord.py plays it: whole frames of 16-bit stereo at 48 kHz."""
    data, rate, channels = path.read_bytes(), RATE, 1
    if data.startswith(b"RIFF"):
        with wave.open(io.BytesIO(data)) as file:
            if file.getsampwidth() != 2:
                raise ValueError(f"{path} is not 16-bit; convert it first")
            rate, channels = file.getframerate(), file.getnchannels()
            data = file.readframes(file.getnframes())
    source = [sample for (sample,) in struct.iter_unpack("<h", data)][::channels]
    length = len(source) * RATE // rate
    source.append(0)
    pcm = bytearray()
    for index in range(length):
        whole, part = divmod(index * rate, RATE)
        sample = (source[whole] * (RATE - part) + source[whole + 1] * part) // RATE
        pcm += struct.pack("<hh", sample, sample)
    return bytes(pcm) + bytes(4 * (-length % FRAME))


def main(api_url: str, gateway_url: str, token: str, voice_channel: str = "") -> None:
    Route.BASE = f"{api_url}/api/v10"
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)
    intents = discord.Intents.default()
    intents.message_content = True
    client = (Speaker if voice_channel else Reporter)(intents=intents)
    if isinstance(client, Speaker):
        client.channel_id = int(voice_channel)
    try:
        client.run(token, log_level=logging.ERROR)
    except (discord.LoginFailure, discord.PrivilegedIntentsRequired) as error:
        report("refused", error=type(error).__name__)


if __name__ == "__main__":
    main(*sys.argv[1:])
