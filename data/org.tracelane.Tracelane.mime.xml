<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-cpel">
    <comment>CPEL event log</comment>
    <generic-icon name="org.tracelane.Tracelane"/>
    <glob pattern="*.cpel"/>
    <!-- CPEL has no magic number: this is version 1 and a first section of type 1 to 5, in either byte
         order. It is weak, so other types come first. -->
    <magic priority="20">
      <match type="string" offset="0" value="\x01\x00\x00">
        <match type="big32" offset="8" value="1"/>
        <match type="big32" offset="8" value="2"/>
        <match type="big32" offset="8" value="3"/>
        <match type="big32" offset="8" value="4"/>
        <match type="big32" offset="8" value="5"/>
      </match>
      <match type="string" offset="0" value="\x81\x00">
        <match type="little32" offset="8" value="1"/>
        <match type="little32" offset="8" value="2"/>
        <match type="little32" offset="8" value="3"/>
        <match type="little32" offset="8" value="4"/>
        <match type="little32" offset="8" value="5"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-vpp-elog">
    <comment>VPP event log</comment>
    <generic-icon name="org.tracelane.Tracelane"/>
    <glob pattern="*.elog"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x00\x00\x00\x07elog v0"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <generic-icon name="org.tracelane.Tracelane"/>
    <glob pattern="perf.data"/>
    <glob pattern="perf.data.old" weight="60"/>
    <glob pattern="*.perf.data"/>
    <magic priority="60">
      <match type="string" offset="0" value="PERFILE2"/>
      <match type="string" offset="0" value="2ELIFREP"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-trace-cmd-data">
    <comment>trace-cmd recording</comment>
    <generic-icon name="org.tracelane.Tracelane"/>
    <glob pattern="trace.dat"/>
    <glob pattern="trace.dat.old" weight="60"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x17\x08\x44tracing"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-chrome-trace+json">
    <comment>Chrome JSON trace</comment>
    <sub-class-of type="application/json"/>
    <generic-icon name="org.tracelane.Tracelane"/>
    <!-- Other JSON has this pattern too, so the content decides. -->
    <glob pattern="*.json" weight="40"/>
    <glob pattern="*.trace.json"/>
    <magic priority="60">
      <match type="string" offset="0:16" value="{">
        <match type="string" offset="1:4096" value="&quot;traceEvents&quot;"/>
      </match>
      <match type="string" offset="0:16" value="[">
        <match type="string" offset="1:512" value="&quot;ph&quot;"/>
      </match>
    </magic>
  </mime-type>
  <!-- Any file of a CTF trace opens the whole trace. -->
  <mime-type type="application/x-ctf-metadata">
    <comment>CTF trace metadata</comment>
    <generic-icon name="org.tracelane.Tracelane"/>
    <magic priority="60">
      <match type="string" offset="0" value="/* CTF 1."/>
      <match type="big32" offset="0" value="0x75d11d57"/>
      <match type="little32" offset="0" value="0x75d11d57"/>
      <match type="string" offset="0" value="\x1e">
        <match type="string" offset="1:256" value="&quot;preamble&quot;"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-ctf-stream">
    <comment>CTF trace stream</comment>
    <generic-icon name="org.tracelane.Tracelane"/>
    <magic priority="60">
      <match type="big32" offset="0" value="0xc1fc1fc1"/>
      <match type="little32" offset="0" value="0xc1fc1fc1"/>
    </magic>
  </mime-type>
</mime-info>
