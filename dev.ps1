# Sets up, builds and checks Lanewise on Windows, in PowerShell 5.1 or later. `.\dev.ps1 help` lists the tasks.
Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

$root = $PSScriptRoot
. "$root/scripts/environment.ps1"

$build = if ($env:LANEWISE_BUILD) { Get-WholePath $env:LANEWISE_BUILD } else { Join-Path $root build }
$jobs = if ($env:LANEWISE_JOBS) { $env:LANEWISE_JOBS } else { [Environment]::ProcessorCount }
$usage = @'
usage: .\dev.ps1 TASK [ARGUMENTS]

  demo                Compile and run a kernel
  test [CTEST FLAGS]  Build and run the portable tests
  build [TARGETS]     Build lanewise-cc, the libraries and those tests
  format [FILES]      Reformat C++ and Python
  tools               Only set up the tools, and print their folder

Each task sets up what it needs, under %LOCALAPPDATA%\lanewise. See docs/development.md.
'@

function Use-Tools {
    $env:PATH = ($tools, (Join-Path $tools Library/bin), (Join-Path $tools Scripts), $env:PATH) -join
        [IO.Path]::PathSeparator
    # Another activated environment must not leak its flags or packages into ours.
    foreach ($name in 'CFLAGS', 'CXXFLAGS', 'CPPFLAGS', 'LDFLAGS', 'CMAKE_PREFIX_PATH', 'PYTHONHOME', 'PYTHONPATH') {
        Remove-Item "env:$name" -ErrorAction Ignore
    }
    $env:CCACHE_DIR = Join-Path $cache ccache
    $env:CCACHE_SLOPPINESS = 'pch_defines,time_macros'
    if ($env:LANEWISE_SHARED) { $env:LANEWISE_SHARED = (Get-WholePath $env:LANEWISE_SHARED).Replace('\', '/') }
}

function Build-Targets([string[]]$targets = @()) {
    $setting = "LANEWISE_TOOLS:PATH=$($tools.Replace('\', '/'))"
    $settings = Join-Path $build CMakeCache.txt
    $flags = '-G', 'Ninja', '--log-level=WARNING', '-DCMAKE_BUILD_TYPE=Release', "-D$setting",
        '-DCMAKE_CXX_COMPILER_LAUNCHER=ccache'
    if ((Test-Path -LiteralPath $settings) -and [IO.File]::ReadAllLines($settings) -notcontains $setting) {
        $flags += '--fresh'
    }
    Invoke-Program cmake (('-S', $root, '-B', $build) + $flags) | Out-Null
    Invoke-Program ninja (('-C', $build, '-j', $jobs) + $targets)
}

$task = if ($args.Count -gt 0) { $args[0] } else { 'help' }
$rest = @($args | Select-Object -Skip 1)
if ($task -in 'help', '-h', '--help') {
    $usage
    exit 0
}
if ($task -notin 'demo', 'test', 'build', 'format', 'tools') {
    Write-Note "there is no task '$task' on Windows`n$usage"
    exit 2
}

# A script shares its environment variables with the session that runs it.
$variables = [Environment]::GetEnvironmentVariables()
try {
    $tools = Get-Environment tools (Join-Path $root environment.yml)
    Use-Tools
    switch ($task) {
        tools { $tools }
        build { Build-Targets $rest }
        format { Invoke-Program python (('-B', "$root/scripts/lint.py", '--format') + $rest) }
        demo {
            Build-Targets portable_vector_add
            Invoke-Program (Join-Path $build bin/portable_vector_add)
        }
        test {
            Build-Targets portable_programs
            $flags = '--test-dir', $build, '--label-regex', 'portable', '--output-on-failure', '--no-tests=error'
            Invoke-Program ctest ($flags + $rest)
        }
    }
} catch {
    Write-Note $_.Exception.Message
    exit 1
} finally {
    foreach ($name in @([Environment]::GetEnvironmentVariables().Keys)) {
        if (-not $variables.Contains($name)) { Remove-Item -LiteralPath "env:$name" }
    }
    foreach ($name in $variables.Keys) {
        if ($variables[$name]) { [Environment]::SetEnvironmentVariable($name, $variables[$name]) }
    }
}
exit 0
