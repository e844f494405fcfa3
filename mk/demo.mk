.PHONY: demo
demo:
	@scripts/need-packages build demo
	@+$(call build,release,build/odsrecon)
	@conf/demo/play build/odsrecon build/demo
